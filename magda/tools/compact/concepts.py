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

OUTSIDE_THE_LUNGS = {"cardiomegaly", "diaphragmatic-hernia"}
# Two more outputs follow those. They are no diseases, but refinement weighs them. Weights of format 1 lack them.
ANY_FINDING, AP_VIEW = "any-finding", "bedside-technique"
ALL_OUTPUTS = (*CONCEPTS, ANY_FINDING, AP_VIEW)
