# Paper F: twelve full-size readers, each trained once on all the intra sets that you give with
# --dataset, then fused. See docs/papers.md.
format_version: 1
expects:
  # For a set without splits, test_share gives about as many test plates as the paper has.
  - {name: Caltech-Cars, folders: [caltech], test_share: 0.37}
  - {name: EnglishLP, test_share: 0.2}
  - {name: UCSD-Stills, folders: [ucsd], test_share: 0.2}
  - {name: ChineseLP, test_share: 0.39}
  - {name: AOLP, layout: aolp, test_share: 0.33}
  - {name: SSIG-SegPlate, folders: [ssig]}
  - {name: UFPR-ALPR, folders: [ufpr]}
  - {name: RodoSol-ALPR, folders: [rodosol]}
  - {name: OpenALPR-EU, role: cross}
  - {name: PKU, role: cross}
  - {name: CD-HARD, role: cross}
  - {name: CLPD, layout: clpd, role: cross}
train:
  - models: [holistic-cnn, multi-task-lr]
    recipe: paper-f-keras
    variant: paper-f
  - models: [cr-net, fast-ocr]
    recipe: paper-f-darknet
    variant: paper-f
  - models: [crnn, grcnn, r2am, rare, rosetta, star-net, trba]
    recipe: paper-f-pytorch
    variant: paper-f
  - models: [vitstr-base]
    recipe: paper-f-pytorch
    variant: paper-f
    # The paper does not say what it starts from. ViTSTR was published starting from DeiT.
    settings: {backbone: deit_base_patch16_224.fb_in1k}
precisions: [fp32]
leave_out: [torch-cuda-graph, tflite, openvino]
