"""The HTTP routes, a module a subject. A docstring here is part of the OpenAPI document."""
