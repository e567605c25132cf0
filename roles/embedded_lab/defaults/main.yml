---
embedded_lab_name: embedded
