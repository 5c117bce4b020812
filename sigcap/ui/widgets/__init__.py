"""The parts that screens are made of.

Start at `basics`: labels, buttons, cards and layouts. Then come `dialogs` and `table`.
`chart` is the pyqtgraph base of `line_chart` and `zoo`. `canvas` is the base of the widgets that
paint themselves: those in `signature_view`, and the `profile_panel`'s `scale_bar` and
`strength_meter`.
"""
