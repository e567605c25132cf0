---
__lab_access_apt_port: 10800
