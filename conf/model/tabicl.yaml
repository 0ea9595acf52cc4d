# TabICL, a pretrained network for tables. Needs the `tabicl` extra. See docs/pretrained-and-blending.md.
_target_: foldbook.models.tabicl.tabicl
checkpoint: jingang/TabICL  # a name on the Hugging Face hub, a folder or a .ckpt file
revision: null  # a commit, tag or branch; null for the copy on this machine, or else the newest
device: null  # cpu, cuda, cuda:1 or mps; null for the best one
n_estimators: 8  # views of the table, whose predictions are averaged
batch_size: 8  # views at once; fewer take less memory
space: {}
