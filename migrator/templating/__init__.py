"""Jinja: tokmig's own templates run in this process, and strangers' in a bounded one."""
