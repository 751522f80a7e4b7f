"""Assignments in which students write the algorithms, and the checks that grade their files."""
