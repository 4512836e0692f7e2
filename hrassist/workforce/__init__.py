"""HR's reports: who joined and left, who was here on a day, what ends soon, and what untaken leave is worth."""
