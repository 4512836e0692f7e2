"""What Slack and Teams share: who is writing, what they may be shown, and a queue that loses nothing."""
