# What one image shows besides the target, for a node that moves a robot by it.

std_msgs/Header header  # the image's
bool repeated           # its pixels are those of an image just before
bool mixed              # the images come from more than one camera

bool range_from_height  # the TrackStatus's range is from target_height, and not from depth
float64 feet            # how far the box's bottom is below the optical axis, per metre ahead; or NaN

# The nearest thing that is not the floor in each of some columns of the depth image, in metres
# over the ground from the camera.
bool expects_depth         # a depth topic is named, or something has come on it
bool has_depth             # without it there are none
float32[] obstacle_ahead
float32[] obstacle_left
float32[] obstacle_sight   # how near ahead it can come before it passes under the view
