"""Takes a run one stored step at a time: `runner` claims and stores it, and `director` works it out."""
