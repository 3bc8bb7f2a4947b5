"""What `compact` was trained to see, in the order of its outputs."""

# Concept -> NIH ChestX-ray14 label
CONCEPTS = {
    "atelectasis": "Atelectasis",
    "cardiomegaly": "Cardiomegaly",
    "consolidation": "Consolidation",
    "pulmonary-edema": "Edema",
    "pleural-effusion": "Effusion",
    "pulmonary-emphysema": "Emphysema",
    "pulmonary-fibrosis": "Fibrosis",
    "diaphragmatic-hernia": "Hernia",
    "lung-infiltrate": "Infiltration",
    "lung-mass": "Mass",
    "lung-nodule": "Nodule",
    "pleural-thickening": "Pleural_Thickening",
    "pneumonia": "Pneumonia",
    "pneumothorax": "Pneumothorax",
}
