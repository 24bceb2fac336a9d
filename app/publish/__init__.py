"""Makes a pull request show what its ledger says."""
