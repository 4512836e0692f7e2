"""The domain agents, one a module or folder. `base` has the types they are written in, and `registry` lists them."""
