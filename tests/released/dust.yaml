format: 1
name: dust
diseases:
  - use: pneumothorax
  - name: Effusion
    sufficient: 2
    findings:
      - {name: a fluid level with a meniscus, role: decisive, concept: pleural-effusion}
      - a blunted angle
      - a hidden diaphragm
