"""What a run is made of, whichever feature is at work: steps and their state, the plan, decisions and checks."""
