"""Answers what people say to the App in their own words."""
