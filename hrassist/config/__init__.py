"""What the settings are built from. Nothing here needs the apps to be loaded."""
