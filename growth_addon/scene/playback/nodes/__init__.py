"""The growth formula as geometry nodes. docs/how-it-works.md states it in words.

All that can be is worked out for each table row, of which there are thousands. A vertex, of which
there are millions, then only samples its row and blends.
"""
