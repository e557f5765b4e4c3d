"""Telling a wrong password from a server that is away."""

from neo4j.exceptions import AuthError


def is_refused_login(error: BaseException) -> bool:
    return isinstance(error.__cause__, AuthError)
