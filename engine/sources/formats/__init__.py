"""A module for each format. One that needs the `formats` extra imports it at its top."""
