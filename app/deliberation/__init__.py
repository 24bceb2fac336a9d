"""The protocols. Given documents, a ledger, a repository and models, they return changes to the ledger."""
