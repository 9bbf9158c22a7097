"""A leak in a Python program that never ends by itself: a list keeps the event of every copy.

ferrocl run --leaks -- python interrupted.py
"""

import signal

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
values = np.zeros(16, np.float32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
copies: list[cl.Event] = []


def upload() -> None:
    copies.append(cl.enqueue_copy(queue, buffer, values))  # blamed


def share() -> None:
    cl.Buffer.from_int_ptr(buffer.int_ptr)  # retained and released


for _ in range(100):
    upload()
    share()
signal.raise_signal(signal.SIGINT)  # As Ctrl-C does.
signal.pause()
