# The tracker's parameters at their defaults in 0.1.0, laid out as `ros2 param dump` does.
/tracker:
  ros__parameters:
    aspect_step: -1.0
    backend: hybrid
    box: ''
    buffer_mb: 256.0
    cells: 32
    click_mode: grow
    degree: 7
    depth_frame: ''
    device: auto
    kernel: gaussian
    kernel_sigma: 0.2
    label_sigma: 0.0625
    learning_rate: 0.075
    lens: auto
    loop: fast
    precision: auto
    recover: true
    refiner: ''
    regularization: 0.01
    scale: true
    scale_penalty: -1.0
    scale_rate: -1.0
    scale_step: -1.0
    search_area: 2.0
    search_frames: 1800
    seed_class: ''
    seed_score: 0.5
    start_type_description_service: true
    target_height: 0.0
    transport: raw
    use_sim_time: false
    weights: ''
    window: hann
    window_weight: -1.0
