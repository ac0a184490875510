"""A folder for each thin ROS 2 node, and what they share."""
