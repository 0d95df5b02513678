"""The numbers behind the interactive figures. The scripts in the site's theme only draw them.

Each `show_` function hands its page JSON, and most add a table for a reader who has no scripts.
"""
