// Moves a run of bytes from one alignment to another, a line in each cycle. For each command it
// takes the lines that hold `length` bytes from lane `from`, and gives those that hold them from
// lane `to`. Lanes before the first byte are zero, and those after the last hold anything. A line
// with an error counts as zeros, and marks the lines from there to the end of the run. A line
// out is a choice, in each lane, between two registers.
module nic_shifter
  import nic_port_pkg::*;
  import nic_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic   shift_valid_i,
    output logic   shift_ready_o,
    input  shift_t shift_i,       // of at least one byte
    output logic   taking_o,      // the next line at the input belongs to a command in hand

    input  logic       valid_i,
    output logic       ready_o,
    input  read_line_t line_i,

    output logic       valid_o,
    input  logic       ready_i,
    output read_line_t line_o,

    output logic idle_o
);
  // Each step takes a line unless all are taken, and gives one unless it only primes the merge.
  logic active_q, first_q, priming_q, started_q;
  logic [6:0] takes_q, gives_q;
  lane_t rotation_q, to_q;
  logic advance, step, last_step;

  assign advance = !valid_o || ready_i;
  assign taking_o = active_q;
  assign step = active_q && advance && (takes_q == '0 || valid_i);
  assign last_step = !priming_q && gives_q == 7'd1;
  assign ready_o = active_q && advance && takes_q != '0;
  assign shift_ready_o = !active_q || (step && last_step);

  function automatic logic [6:0] lines_of(lane_t lane, length_t length);
    return 7'((length + length_t'(lane) + length_t'(63)) >> 6);
  endfunction

  always_ff @(posedge clk_i) begin
    if (step) begin
      active_q  <= !last_step;
      first_q   <= 1'b0;
      priming_q <= 1'b0;
      started_q <= !priming_q;
      if (takes_q != '0) takes_q <= takes_q - 1'b1;
      if (!priming_q) gives_q <= gives_q - 1'b1;
    end
    if (shift_ready_o) begin
      active_q <= shift_valid_i;
      first_q <= 1'b1;
      priming_q <= shift_i.from > shift_i.to;
      started_q <= 1'b0;
      takes_q <= lines_of(shift_i.from, shift_i.length);
      gives_q <= lines_of(shift_i.to, shift_i.length);
      rotation_q <= shift_i.to - shift_i.from;
      to_q <= shift_i.to;
    end
    if (rst_i) active_q <= 1'b0;
  end

  // Rotation puts each byte in its lane. Those that wrapped round belong to the next line out.
  line_t rotated_q, previous_q;
  lanes_t wrapped, used, from_previous_q, from_rotated_q;
  logic error_q;

  assign wrapped = first_lanes(7'(rotation_q));
  assign used = started_q ? '1 : ~first_lanes(7'(to_q));

  function automatic line_t rotate(line_t line, lane_t lanes);
    return line_t'(({line, line} << {lanes, 3'b000}) >> 512);
  endfunction

  always_ff @(posedge clk_i) begin
    if (step) begin
      rotated_q <= takes_q == '0 || line_i.error ? '0 : rotate(line_i.data, rotation_q);
      previous_q <= rotated_q;
      from_previous_q <= used & wrapped;
      from_rotated_q <= used & ~wrapped;
      error_q <= (error_q && !first_q) || (takes_q != '0 && line_i.error);
    end
    if (advance) valid_o <= step && !priming_q;
    if (rst_i) valid_o <= 1'b0;
  end

  always_comb begin
    line_o = '{error: error_q, data: 'x};
    if (valid_o) begin
      line_o.data = (previous_q & ones_in(from_previous_q)) | (rotated_q & ones_in(from_rotated_q));
    end
  end

  assign idle_o = !active_q && !valid_o;
endmodule
