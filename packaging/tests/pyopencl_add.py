"""Adds two vectors with PyOpenCL on the platform called ferrocl."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

platform = next(platform for platform in cl.get_platforms() if platform.name == "ferrocl")
queue = cl.CommandQueue(cl.Context(platform.get_devices()))
values = np.arange(100_000, dtype=np.float32)
sums = (cl_array.to_device(queue, values) + cl_array.to_device(queue, 2 * values)).get()
np.testing.assert_array_equal(sums, 3 * values)
print(f"The sums are correct on {platform.name}")
