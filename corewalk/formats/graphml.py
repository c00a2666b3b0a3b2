"""A NetworkX graph as GraphML, which Gephi and yEd open."""

import io
import re

import networkx as nx

# XML has no way to write these.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml_text(graph: nx.Graph) -> str:
    writer, written = nx.GraphMLWriter(graph), io.BytesIO()
    # NetworkX writes Python's "True", which is not a valid boolean in GraphML.
    for key in writer.xml.findall("key[@attr.type='boolean']"):
        for value in writer.xml.findall(f".//data[@key='{key.get('id')}']"):
            value.text = value.text.lower()
    writer.dump(written)
    return _NOT_XML.sub("\ufffd", written.getvalue().decode())
