"""The editor of a protocol, which draws a `flows.protocol_form.ProtocolForm`. Start at `editor`.

`fields` ties a widget to a setting. `sets`, `tasks` and `pages` are the editor's pages.
"""
