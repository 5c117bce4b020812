"""The editor of a protocol, which draws a `flows.protocol_form.ProtocolForm`. Start at `editor`.

`fields` ties a widget to a setting. The other modules are the editor's pages.
"""
