// What the pages of `trace` and `explain` share. Whatever comes from the program becomes a text node, never markup.
'use strict';

// element('td.value', 'text', childNode, ...). Null and false children are left out.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.className = classes.join(' ');
  node.append(...children.flat().filter(child => child !== null && child !== false && child !== undefined));
  return node;
}

function numberedRow(number, text) {
  return element('div.row', element('span.number', String(number)), element('span', text));
}

function tableOf(columns, rows) {
  const table = element('table', element('tr', columns.map(title => element('th', title))));
  for (const row of rows) table.append(row);
  return table;
}

// Jump targets as the addresses in the margin are written.
const shortAddresses = code => code.replace(/0x0{8}([0-9A-F]{8})\b/g, (_, digits) => `0x${digits.toLowerCase()}`);

const count = number => number.toLocaleString('en');
