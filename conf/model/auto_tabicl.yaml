# model=auto with TabICL as its first member. Needs the `tabicl` extra.
defaults: [_self_, auto]
portfolio:
  tabicl:
    {model: foldbook.models.tabicl.tabicl, cost: quadratic, share: 0.9,
     checkpoint: jingang/TabICL, revision: null, device: null}
