"""What the store, this machine and the code project have chosen, and what this machine trusts."""
