"""The HTTP side: a gateway, and a module of routes for each area of the API."""
