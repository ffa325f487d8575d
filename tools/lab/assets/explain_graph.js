// The compiler's graph, pass by pass. tools/lab/study/graph_layout.cpp has placed the blocks and the edges.
'use strict';

// By a pass's name, without its number. A pass that is not listed is shown all the same.
const kPassNotes = {
  'Parsing': 'The bytecode is run with nodes for values, so loads and stores of locals leave no trace. Each value is made ' +
      'once, and a Phi chooses one where paths meet: that is SSA form. Calls are inlined and constants folded on the way.',
  'Escape analysis': 'An object that never leaves the compiled code is not allocated. Its fields become values.',
  'Rebuilding': 'The graph goes through the builder again, which folds with what is known now. It also inlines ' +
      'calls whose target has become known.',
  'Loops': 'What is the same in every round moves before the loop. A range check of the counter becomes one test ' +
      'there, or goes if the loop\'s own test implies it.',
  'Conditional moves': 'A short branch that is hard to predict becomes a Select.',
  'Vectors and unrolling': 'A simple loop over arrays gets a second one before it, whose VectorRounds does many rounds ' +
      'at once. Any other small, busy loop is copied four times. The whole graph is built anew for that.',
  'Lock coarsening': 'A monitor that is released and at once taken again is kept instead.',
  'Addresses': 'A load or store takes over the constant in its index, and the mask or cast of its value.',
  'Lowering': 'The graph is fitted to x86: a load becomes an operand of its user, and a null check the fault of an access.',
  'Dropping markers': 'Each exit takes its frame state, and the nodes that have no machine code go.',
  'Registers': 'A bar is a live interval, from where a value is made to where it is last needed, by an instruction (a ' +
      'dot) or by a frame state. A striped part is only in a stack slot. The blocks are in the allocator\'s order, so ' +
      'a bar has a hole in a block that does not need it.',
};
const kChangeKinds = ['added', 'changed', 'moved', 'removed'];

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function placed(node, [left, top, width, height]) {
  Object.assign(node.style, {left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px`});
  return node;
}

function button(selector, onclick, ...children) {
  return Object.assign(element(`button${selector}`, ...children), {onclick});
}

// Its point is at `to`.
function arrowhead([fromX, fromY], [toX, toY]) {
  const degrees = Math.atan2(toY - fromY, toX - fromX) * 180 / Math.PI;
  return svgElement('path', {class: 'head', d: 'M0 0L-9 -4V4Z', transform: `translate(${toX} ${toY}) rotate(${degrees})`});
}

// It stands where the edge leaves its block, and outside that.
function edgeLabel(text, [x, y], [left, top, width, height]) {
  const isBelow = y >= top + height - 2;
  const isLeft = !isBelow && x < left + width / 2;
  return svgElement('text', {x: x + (isLeft ? -5 : 5), y: y + (isBelow ? 12 : -4), 'text-anchor': isLeft ? 'end' : 'start'}, text);
}

const nodesOf = stage => stage.blocks.flatMap(block => block.nodes);
const frequencyText = block => `×${count(Number(block.frequency.toPrecision(3)))}`;

class GraphView {
  constructor({graph, lines}) {
    Object.assign(this, graph);
    this.lines = lines.filter(line => line.number > 0);
    this.drawn = this.stages.filter(stage => stage.blocks.length > 0);
    this.stages = [...this.stages, {...this.drawn.at(-1), name: 'Registers', changes: null, hasIntervals: true}];
    this.zoom = 1;
    this.byPlace = false;
    this.steps = element('div.steps', this.stages.map(stage => this.stepButton(stage)));
    this.tools = element('div.tools');
    this.picture = element('div.picture');
    this.details = element('div.details');
    this.source = element('div.method');
    this.about = element('div.about');
    this.root = element('section.graph', this.steps, element('div.left', this.tools, this.picture),
                        element('aside', this.about, this.details, this.source));
    this.root.onkeydown = event => {
      const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
      if (!direction || event.altKey) return;
      event.preventDefault();
      const shown = this.stages.filter(stage => !stage.idle);
      this.show(shown[shown.indexOf(this.stage) + direction] ?? this.stage);
    };
  }

  stepButton(stage) {
    const counts = kChangeKinds.map(kind => [kind, stage.changes?.filter(change => change.kind === kind).length])
        .filter(([, number]) => number > 0).map(([kind, number]) => element(`span.${kind}`, `${number} ${kind}`));
    let summary = stage.changes ? 'no node changed' : `${nodesOf(stage).length} nodes`;
    if (stage.hasIntervals) summary = `${this.intervals.length} values`;
    if (stage.idle) summary = stage.idle.split(',')[0];
    const step = button('', () => this.show(stage), element('b', stage.name), element('small', counts.length > 0 ? counts : summary));
    return Object.assign(step, {disabled: Boolean(stage.idle), title: stage.idle});
  }

  // Its bytecode, and then the calls that that is inlined into.
  sitesOf(node) {
    const chain = [];
    for (let site = this.sites[node.site]; site; site = this.sites[site.caller]) chain.push(site);
    return chain;
  }

  lineOf(node) {
    return this.sitesOf(node).at(-1)?.line ?? -1;
  }

  nodeRow(node) {
    const line = this.lineOf(node);
    const row = button('.node', () => this.select(node),
                       element('span.number', `${line > 0 ? line : ''}${this.sitesOf(node).length > 1 ? '›' : ' '}`),
                       element('span.text', node.text), node.variable && element('i', ` ${node.variable}`));
    const change = this.changes.get(node.id);
    if (change) row.classList.add(change.kind);
    row.title = node.text;
    this.rows.set(node.id, row);
    return row;
  }

  show(stage) {
    const hadFocus = this.root.contains(document.activeElement);
    const isNewKind = stage.hasIntervals !== this.stage?.hasIntervals;
    this.stage = stage;
    this.nodes = new Map(nodesOf(stage).map(node => [node.id, node]));
    this.changes = new Map((stage.changes ?? []).map(change => [change.id, change]));
    this.rows = new Map();
    [...this.steps.children].forEach((step, index) => step.setAttribute('aria-pressed', this.stages[index] === stage));
    this.canvas = stage.hasIntervals ? intervalChart(this) : this.blockPicture();
    this.picture.replaceChildren(this.canvas);
    this.tools.replaceChildren(...(stage.hasIntervals ? intervalTools(this) : this.pictureTools()));
    this.about.replaceChildren(element('h2', stage.name), element('p.note', kPassNotes[stage.name.replace(/ \d+$/, '')]),
                               ...this.changeList());
    this.about.scrollTop = 0;
    if (hadFocus) this.steps.children[this.stages.indexOf(stage)].focus({preventScroll: true});
    if (isNewKind) this.picture.scrollTo(0, 0);
    this.select(this.nodes.get(this.selected?.id));
    if (stage.hasIntervals) return;
    const firstChanged = nodesOf(stage).find(node => this.changes.has(node.id));
    this.reveal(this.selected ?? firstChanged ?? stage.blocks[0].nodes[0]);
  }

  pictureTools() {
    const zoomTo = zoom => () => {
      this.zoom = Math.min(2, Math.max(0.05, zoom()));
      this.canvas.style.zoom = this.zoom;
    };
    const fitting = () => Math.min(1, this.picture.clientWidth / (this.stage.width + 90),
                                   this.picture.clientHeight / (this.stage.height + 40));
    return [button('', zoomTo(() => this.zoom / 1.25), '−'), button('', zoomTo(() => this.zoom * 1.25), '+'),
            button('.fit', zoomTo(fitting), 'Fit'), button('', zoomTo(() => 1), '100%'),
            element('span.note', 'Each node has its source line; › is inlined there. ×N estimates a block\'s runs for each call.')];
  }

  blockPicture() {
    const {blocks, edges, width, height} = this.stage;
    const lines = svgElement('svg', {width, height});
    for (const {from, to, points} of edges) {
      const curve = svgElement('path', {d: `M${points[0]}C${points.slice(1).join(' ')}`});
      const before = points.findLast(point => String(point) !== String(points.at(-1))) ?? points[0];
      const edge = svgElement('g', {class: to <= from ? 'edge back' : 'edge'}, curve, arrowhead(before, points.at(-1)));
      const labels = {Branch: ['yes', 'no'], MayThrow: ['returns', 'throws']}[blocks[from].nodes.at(-1).op];
      if (labels) edge.append(edgeLabel(labels[blocks[from].successors.indexOf(to)], points[0], blocks[from].box));
      lines.append(edge);
    }
    const boxes = blocks.map((block, number) => {
      const box = element('div.block', this.blockHeading(block, number, edges.length === 0));
      for (const node of block.nodes) box.append(this.nodeRow(node));
      box.classList.toggle('cold', block.is_cold);
      return placed(box, block.box);
    });
    this.arrows = svgElement('svg', {width, height, class: 'arrows'});
    const canvas = placed(element('div.canvas', lines), [0, 0, width, height]);
    for (const part of [...boxes, this.arrows]) canvas.append(part);
    canvas.style.zoom = this.zoom;
    return canvas;
  }

  blockHeading(block, number, namesSuccessors) {
    const names = numbers => numbers.map(each => `B${each}`).join(', ');
    return element('div.heading', element('b', `B${number}`), ` ${frequencyText(block)}`, block.is_loop && ' loop',
                   block.is_cold && ' cold', block.predecessors.length > 1 && ` from ${names(block.predecessors)}`,
                   namesSuccessors && block.successors.length > 0 && ` to ${names(block.successors)}`);
  }

  changeList() {
    const {changes, renumbered} = this.stage;
    if (!changes) return [];
    const list = element('div.changes');
    for (const change of changes) {
      const goThere = () => {
        // What has been removed can be seen only in the graph before.
        if (change.kind === 'removed') this.show(this.drawn[this.drawn.indexOf(this.stage) - 1]);
        this.select(this.nodes.get(change.id));
        this.reveal(this.selected);
      };
      list.append(button(`.${change.kind}`, goThere, element('small', change.kind), ` ${change.text}`,
                         change.kind === 'changed' && element('small', ` was ${change.was}`),
                         change.kind === 'moved' && element('small', ` from B${change.from} to B${change.to}`)));
    }
    return [renumbered && element('p.note', 'Every node has a new number. One counts as kept if the same bytecode had ' +
                                            'such a node before.'), list].filter(Boolean);
  }

  reveal(node) {
    const row = this.rows.get(node.id).getBoundingClientRect();
    const view = this.picture.getBoundingClientRect();
    if (row.top < view.top + 40 || row.bottom > view.bottom - 40) this.picture.scrollTop += row.top - view.top - view.height / 4;
    if (this.stage.hasIntervals || (row.left >= view.left && row.right <= view.right)) return;
    this.picture.scrollLeft += (row.left + row.right - view.left - view.right) / 2;
  }

  // With no node, it clears the selection.
  select(node) {
    this.selected = node;
    const users = node ? [...this.nodes.values()].filter(other => other.inputs.includes(node.id)) : [];
    this.mark(other => other === node, other => node?.inputs.includes(other.id) || users.includes(other));
    this.showSource(node ? this.lineOf(node) : 0);
    this.details.replaceChildren(...(node ? this.describe(node, users) : [element('p.note',
        'Choose a node to see its source, its inputs and its users, or a line below to see its nodes. ← and → change the pass.')]));
    if (!node || this.stage.hasIntervals) return;
    for (const input of node.inputs) this.drawArrow(input, node.id);
    for (const user of users) this.drawArrow(node.id, user.id);
  }

  mark(isCurrent, isRelated = () => false) {
    this.arrows?.replaceChildren();
    for (const [id, row] of this.rows) {
      row.classList.toggle('current', isCurrent(this.nodes.get(id)));
      row.classList.toggle('related', Boolean(isRelated(this.nodes.get(id))));
    }
    for (const bar of this.canvas.querySelectorAll('.bar')) {
      bar.classList.toggle('chosen', isCurrent(this.nodes.get(Number(bar.dataset.node))));
    }
  }

  // From a value to its user, round the left of their blocks.
  drawArrow(fromId, toId) {
    const [from, to] = [fromId, toId].map(id => {
      const row = this.rows.get(id);
      return [row.parentNode.offsetLeft, row.parentNode.offsetTop + row.offsetTop + row.offsetHeight / 2];
    });
    const bend = Math.min(from[0], to[0]) - Math.min(44, 18 + Math.abs(from[1] - to[1]) / 8);
    this.arrows.append(svgElement('path', {d: `M${from}C${bend},${from[1]} ${bend},${to[1]} ${to}`}),
                       arrowhead([bend, to[1]], to));
  }

  describe(node, users) {
    const fact = (title, ...content) => element('p', element('small', `${title} `), ...content);
    const link = other => button('.link', () => (this.select(other), this.reveal(other)), other.name);
    const origins = this.sitesOf(node).map((site, index) => fact(
        index > 0 ? 'inlined into' : node.op === 'Phi' ? 'where paths meet before' : 'from',
        `${site.method.replace(/\(.*/, '')}${site.line > 0 ? `, line ${site.line}` : ''}`,
        site.text && element('code', site.text), element('code.faint', `${site.bci}: ${site.bytecode}`)));
    const was = this.changes.get(node.id)?.was;
    return [element('p', element('b', node.text)), was && fact('was', was), node.variable && fact('held by', node.variable),
            ...origins, node.inputs.length > 0 && fact('inputs', [...new Set(node.inputs)].map(id => link(this.nodes.get(id)))),
            users.length > 0 && fact('users', users.map(link)), node.state && fact('frame state', node.state)].filter(Boolean);
  }

  showSource(current) {
    const lineButton = ({number, text}) => {
      const choose = () => {
        const nodes = [...this.nodes.values()].filter(node => this.lineOf(node) === number);
        this.selected = undefined;
        this.mark(node => nodes.includes(node));
        this.details.replaceChildren(element('p.note', `Line ${number} has ${nodes.length} of this graph's nodes.`));
        this.markSource(number);
        if (nodes.length > 0) this.reveal(nodes[0]);
      };
      return button('.node', choose, element('span.number', String(number)), element('span.text', text));
    };
    if (this.source.children.length === 0) for (const line of this.lines) this.source.append(lineButton(line));
    this.markSource(current);
  }

  markSource(current) {
    this.lines.forEach(({number}, index) => {
      const row = this.source.children[index];
      row.classList.toggle('current', number === current);
      if (number === current) this.source.scrollTop = row.offsetTop - this.source.clientHeight / 2;
    });
  }
}
