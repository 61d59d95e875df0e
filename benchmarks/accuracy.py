"""Draw the plot of docs/prediction.md: cross-validated against measured MFU.

python benchmarks/accuracy.py RUNS.csv > docs/prediction.svg
"""

import sys
from pathlib import Path

from jinja2 import Template

from flopslib.prediction.calibration import UNFITTED, calibrate
from sweep.setups import measured_runs

PLOT = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="-60 -420 490 475" width="490" font-family="sans-serif" font-size="13">
<rect x="-60" y="-420" width="490" height="475" fill="white"/>
<path d="M0 0L333 -400H400V-320Z" fill="#eee"/><path d="M0 -400V0H400M0 0L400 -400" stroke="#666" fill="none"/>
{% for tick in range(0, 81, 20) -%}
<text x="{{ 5 * tick }}" y="18" text-anchor="middle">{{ tick }}%</text>
<text x="-6" y="{{ 4 - 5 * tick }}" text-anchor="end">{{ tick }}%</text>
{% endfor -%}
<text x="200" y="42" text-anchor="middle">measured MFU</text>
<text transform="translate(-44 -200) rotate(-90)" text-anchor="middle">predicted MFU, its group left out</text>
{% for kind, label, colour in [("dense", "dense", "#0072b2"), ("moe", "MoE", "#d55e00")] -%}
<g fill="{{ colour }}"><text x="20" y="{{ 20 * loop.index - 400 }}">● {{ label }}</text>
{% for own, measured, ratio in runs if own == kind -%}
<circle cx="{{ (500 * measured) | round(1) }}" cy="{{ (-500 * measured * ratio) | round(1) }}" r="3" opacity=".6"/>
{% endfor -%}
</g>
{% endfor -%}
<text x="20" y="-340" fill="#666">shaded: within 20%</text>
</svg>
"""

if __name__ == "__main__":
    setups, rates, _ = measured_runs(Path(sys.argv[1]))
    result = calibrate(setups, rates, UNFITTED)
    measured = [setup.mfu(rate) for setup, rate in zip(setups, rates, strict=True)]
    print(Template(PLOT).render(runs=list(zip(result.kinds, measured, result.left_out, strict=True))))
