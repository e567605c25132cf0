"""Which stage of Suricata a function belongs to.

A stripped build names only its exported functions. A static one lies among those of its own source file, so it
counts with the last name before it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

# Fewer samples than this give shares that are mostly chance.
FEWEST_SAMPLES = 100
OTHER = "other"
# The first pattern that matches decides. Code without a file is PCRE's, compiled while the rules load.
OF_LIBRARY = {
    "kernel": "kernel",
    "detection": r"libhs|libpcre|libluajit|$",
    "application layer": r"libhtp|libz\.|libmagic|libnss|libfreebl",
    "output": r"libjansson|libhiredis|liblz4",
}
OF_FUNCTION = {
    "output": r"(SC)?(Output|Eve|Json|Alert|Log|Create(Eve|JSON|Iso|Time)|Syslog|PcapLog|MemBuffer|Print|Jb)|jb_|"
    r".*(jsonbuilder|_log|\dlog)",
    "detection": r"(SC)?(Detect|Sig|Prefilter|Mpm|Spm|Pmq|IPOnly|Inspection|Threshold|Boyer|BasicSearch|Bs2bm|"
    r"PacketAlert|PacketCreateMask|Tag|DeState|Dataset|SRep|FlowBit|FlowVar|Port|Radix|Rule)|SCAC|SCHS|HS|B2g|"
    r".*(detect|regex|aho_corasick)",
    "application layer": r"(SC)?(AppLayer|App|HTP|HTTP|Http|Htp|SSL|TLS|SMTP|SSH|FTP|DNS|DNP3|ENIP|SMB|DCERPC|Mime|"
    r"File|Frame|Ja3|Register\w+Parsers)|htp_|bstr_|rs_|_ZN|_R",
    "streams": r"(SC)?(Stream|Flow|TCPSEG|Tcp|SBB|Pool|hashword|hashlittle)",
    "decoding": r"(SC)?(Decode|Defrag|Packet|Checksum)",
    "capture": r"AFP|ReceiveAFP|Tm|Pcap",
}


def stage_shares(samples: Iterable[tuple[str, str, int]]) -> dict[str, float]:
    """Percentages, the largest first. Each sample is a library, a function of Suricata's own, and a count."""
    counts = Counter[str]()
    for library, function, count in samples:
        patterns, name = (OF_FUNCTION, function) if function else (OF_LIBRARY, library)
        counts[next((stage for stage, pattern in patterns.items() if re.match(pattern, name)), OTHER)] += count
    total = counts.total()
    return {stage: round(100 * n / total, 1) for stage, n in counts.most_common()} if total >= FEWEST_SAMPLES else {}
