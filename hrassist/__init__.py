"""HR Assist: settings, shared services and the HR apps that the assistant builds on."""
