"""Busy times from employees' own calendars."""
