"""The works that the methods can cite."""

import re
from typing import NamedTuple


class Reference(NamedTuple):
    cited_as: str
    text: str
    doi: str = ""


def references_in(methods: str) -> list[Reference]:
    """A citation may have its year in brackets or after a comma."""
    plain = re.sub(r",? \(?(?=\d{4})", " ", " ".join(methods.split()))
    return [each for each in REFERENCES if each.cited_as in plain]


REFERENCES = [
    Reference(
        "Almeida-Neto et al. 2008",
        "Almeida-Neto M, Guimarães P, Guimarães PR, Loyola RD, Ulrich W (2008). A consistent "
        "metric for nestedness analysis in ecological systems: reconciling concept and "
        "measurement. Oikos 117, 1227–1239.",
        "10.1111/j.0030-1299.2008.16644.x",
    ),
    Reference(
        "Almeida-Neto and Ulrich 2011",
        "Almeida-Neto M, Ulrich W (2011). A straightforward computational approach for measuring "
        "nestedness using quantitative matrices. Environmental Modelling & Software 26, 173–178.",
        "10.1016/j.envsoft.2010.08.003",
    ),
    Reference(
        "Besag and Clifford 1989",
        "Besag J, Clifford P (1989). Generalized Monte Carlo significance tests. Biometrika 76, "
        "633–642.",
        "10.1093/biomet/76.4.633",
    ),
    Reference(
        "Blüthgen et al. 2006",
        "Blüthgen N, Menzel F, Blüthgen N (2006). Measuring specialization in species interaction"
        " networks. BMC Ecology 6, 9.",
        "10.1186/1472-6785-6-9",
    ),
    Reference(
        "De Bie 2011",
        "De Bie T (2011). Maximum entropy models and subjective interestingness: an application "
        "to tiles in binary databases. Data Mining and Knowledge Discovery 23, 407–446.",
        "10.1007/s10618-010-0209-3",
    ),
    Reference(
        "Gionis et al. 2007",
        "Gionis A, Mannila H, Mielikäinen T, Tsaparas P (2007). Assessing data mining results via "
        "swap randomization. ACM Transactions on Knowledge Discovery from Data 1(3), 14.",
        "10.1145/1297332.1297338",
    ),
    Reference(
        "Mantel and Haenszel 1959",
        "Mantel N, Haenszel W (1959). Statistical aspects of the analysis of data from "
        "retrospective studies of disease. Journal of the National Cancer Institute 22, 719–748.",
        "10.1093/jnci/22.4.719",
    ),
    Reference(
        "Mastrandrea et al. 2014",
        "Mastrandrea R, Squartini T, Fagiolo G, Garlaschelli D (2014). Enhanced reconstruction of"
        " weighted networks from strengths and degrees. New Journal of Physics 16, 043022.",
        "10.1088/1367-2630/16/4/043022",
    ),
    Reference(
        "Newman 2003",
        "Newman MEJ (2003). Mixing patterns in networks. Physical Review E 67, 026126.",
        "10.1103/PhysRevE.67.026126",
    ),
    Reference(
        "Onnela et al. 2005",
        "Onnela JP, Saramäki J, Kertész J, Kaski K (2005). Intensity and coherence of motifs in "
        "weighted complex networks. Physical Review E 71, 065103.",
        "10.1103/PhysRevE.71.065103",
    ),
    Reference(
        "Phipson and Smyth 2010",
        "Phipson B, Smyth GK (2010). Permutation P-values should never be zero. Statistical "
        "Applications in Genetics and Molecular Biology 9, 39.",
        "10.2202/1544-6115.1585",
    ),
    Reference(
        "Robins et al. 1986",
        "Robins J, Breslow N, Greenland S (1986). Estimators of the Mantel-Haenszel variance "
        "consistent in both sparse data and large-strata limiting models. Biometrics 42, 311–323.",
        "10.2307/2531052",
    ),
    Reference(
        "Stone and Roberts 1990",
        "Stone L, Roberts A (1990). The checkerboard score and species distributions. Oecologia "
        "85, 74–79.",
        "10.1007/BF00317345",
    ),
    Reference(
        "Strona et al. 2014",
        "Strona G, Nappo D, Boccacci F, Fattorini S, San-Miguel-Ayanz J (2014). A fast and "
        "unbiased procedure to randomize ecological binary matrices with fixed row and column "
        "totals. Nature Communications 5, 4114.",
        "10.1038/ncomms5114",
    ),
    Reference(
        "Traag et al. 2019",
        "Traag VA, Waltman L, van Eck NJ (2019). From Louvain to Leiden: guaranteeing well-"
        "connected communities. Scientific Reports 9, 5233.",
        "10.1038/s41598-019-41695-z",
    ),
    Reference(
        "Westfall and Young 1993",
        "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing. Wiley, New York. ISBN "
        "978-0-471-55761-6.",
    ),
]
