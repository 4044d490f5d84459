"""Generates the types of the Python and Go clients from the admin API's OpenAPI document."""
