"""Pictures of invented people and things, made in large batches on torch's default device.

Pictures are batch x channels x rows x columns, BGR, from 0 to 1. Places in a picture run from -1 to
1, as `grid_sample` has them, and a box is its centre and half its size: x, y, width, height.
"""
