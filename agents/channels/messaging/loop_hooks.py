from agents.channels.messaging import queue
from agents.core import hooks

# First, since someone is waiting for the answer.
hooks.after_run.insert(0, queue.after_run)
