// Put before every view's script.

function element(tag, className, parent, text) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (text !== undefined) node.textContent = text;
  if (parent) parent.appendChild(node);
  return node;
}

// Writing an unchanged value would still cost a layout.
function assign(node, property, value) {
  if (node[property] !== value) node[property] = value;
}
