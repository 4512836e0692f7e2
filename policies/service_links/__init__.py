"""HR's services: links and forms that are offered beside answers."""
