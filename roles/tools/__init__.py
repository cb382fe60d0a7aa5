"""The tools of research. `toolbox` is the way in."""
