"""Leave requests, their approval, and balances net of them."""
