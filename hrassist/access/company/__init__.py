"""The company's own settings: name, privacy notice, pause, pilot group and switches."""
