name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      # With every extra, since mypy checks the calls into torch.
      - run: pip install --editable ".[bench,train,test]"
      - run: python -m ruff check
      - run: python -m ruff format --check
      - run: python -m mypy

  ros:
    # The official images, set up as a user would: rosdep, then a plain colcon build.
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        release: [humble, jazzy, kilted, lyrical]
    container:
      image: ros:${{ matrix.release }}-ros-base
      options: --shm-size=1g  # the tests run many cameras at once, each with its shared memory
    defaults:
      run:
        shell: bash
    env:
      OMP_NUM_THREADS: "1"
      OPENBLAS_NUM_THREADS: "1"
      PIP_BREAK_SYSTEM_PACKAGES: "1"  # rosdep takes some libraries from pip
    steps:
      - uses: actions/checkout@v7
        with:
          path: src/circulant_tracker_ros
      - name: Install what package.xml names
        run: |
          apt-get update
          apt-get install --yes python3-matplotlib python3-pip python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          source /opt/ros/${{ matrix.release }}/setup.bash
          rosdep install --default-yes --from-paths src --ignore-src
          [ "$ROS_DISTRO" != humble ] || pip install "onnxruntime<1.13"
      - name: Build
        run: |
          source /opt/ros/${{ matrix.release }}/setup.bash
          colcon build --event-handlers console_direct+
      - name: Import the installed package
        run: |
          source install/setup.bash
          python3 -c "from circulant_tracker_ros import create_tracker, msg; create_tracker()"
      - name: Test
        run: |
          source install/setup.bash
          # Without these, the launch, cv_bridge and bag-playing tests would skip.
          python3 -c "import cv_bridge, launch_ros, ros2bag"
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
      - name: Run the demo on the sourced ROS
        run: |
          source /opt/ros/${{ matrix.release }}/setup.bash
          src/circulant_tracker_ros/scripts/demo

  libraries:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - {leg: humble-libraries, python: "3.10"}
          - {leg: newest-libraries, python: "3.14"}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: scripts/matrix ${{ matrix.leg }}
