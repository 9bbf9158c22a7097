"""A leak in Python: a list keeps the event of every launch. The cure is to keep the time and not the event.

ferrocl run --leaks -- python growing_list.py
"""

import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
nothing = cl.Kernel(cl.Program(context, "kernel void nothing() {}").build(), "nothing")
launches: list[cl.Event] = []


def step() -> None:
    launches.append(nothing(queue, (1,), None))  # blamed


for _ in range(5000):
    step()
queue.finish()
print(sum(launch.profile.end - launch.profile.start for launch in launches), "ns in kernels")
