# Parameters of the node `tracker`. Copy this file, and pass it as params_file:=my_tracker.yaml.
# Whatever is left out keeps its default, and a setting's default follows the backend.
# `ros2 param list /tracker` names every setting, and docs/python.md explains the backends'.

/**:  # any node in any namespace; write /front/tracker to name one
  ros__parameters:
    # raw reads the Image topic; compressed reads the CompressedImage topic under it.
    transport: raw

    # The tracking algorithm.
    # backend: csk

    # A first target: left, top, width and height in the first image. Without one, the node waits
    # for a call to ~/set_target.
    # box: "200,120,60,90"

    # false gives the bare filter, which always updates and never reports a loss.
    # recover: true

    # A backend's own settings stand beside the rest. This makes csk the MOSSE filter:
    # kernel: linear
