# The default for repeated visits: features=history, or features=visits for the time to an event, which has no history.
defaults: [history, _self_]
derive:
  history:
    optional: true
