"""The queue of answers for HR to check, with private values masked."""
