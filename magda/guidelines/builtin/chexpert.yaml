format: 1
name: chexpert
description: The 14 labels of CheXpert, which are 13 conditions and No Finding.
author: Model-written from textbook radiology; not clinically reviewed.
diseases:
  - {use: enlarged cardiomediastinum, name: Enlarged Cardiomediastinum}
  - {use: cardiomegaly, name: Cardiomegaly}
  - {use: lung opacity, name: Lung Opacity}
  - {use: lung lesion, name: Lung Lesion}
  - {use: pulmonary edema, name: Edema}
  - {use: consolidation, name: Consolidation}
  - {use: pneumonia, name: Pneumonia}
  - {use: atelectasis, name: Atelectasis}
  - {use: pneumothorax, name: Pneumothorax}
  - {use: pleural effusion, name: Pleural Effusion}
  - {use: pleural abnormality, name: Pleural Other}
  - {use: fracture, name: Fracture}
  - {use: support devices, name: Support Devices}
