// RoCEv2 frames made a byte at a time, with the offsets and numbers of the standards written out.
package tb_wire_pkg;
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;

  typedef struct packed {
    logic [47:0] to_mac;
    logic [47:0] from_mac;
    logic [31:0] from_ip;
    logic [31:0] to_ip;
    logic [15:0] from_port;
    logic [23:0] qp;
    logic [1:0]  ecn;
  } envelope_t;

  function automatic logic is_response(logic [7:0] opcode);
    return opcode >= 8'h0d && opcode <= 8'h12;
  endfunction

  function automatic logic carries_payload(logic [7:0] opcode);
    return opcode inside {8'h06, 8'h07, 8'h08, 8'h0a, 8'h10, 8'h2a};
  endfunction

  function automatic int extension_length(logic [7:0] opcode);
    if (opcode inside {8'h06, 8'h0a, 8'h0c, 8'h2a, 8'h81, 8'he0}) return 16;
    if (opcode == 8'he1) return 60;
    if (opcode inside {8'h10, 8'h11}) return 4;
    if (opcode == 8'h12) return 12;
    return opcode inside {8'h13, 8'h14, [8'hc0 : 8'hdf]} ? 28 : 0;
  endfunction

  // An opcode that the card both sends and understands.
  function automatic logic [7:0] pick_opcode(logic response);
    localparam logic [10:0][7:0] Requests = 88'h06_07_08_0a_0a_0c_13_14_2a_e0_e1;
    if (response) return 8'(pick('h10, 'h12));
    return one_in(8) ? 8'(pick('hc0, 'hdf)) : Requests[pick(0, 10)];
  endfunction

  function automatic logic [31:0] crc_with(logic [31:0] state, logic [7:0] value);
    state ^= 32'(value);
    for (int i = 0; i < 8; i++) state = state[0] ? state >> 1 ^ 32'hedb88320 : state >> 1;
    return state;
  endfunction

  // The CRC's state after the first `length` bytes, with ones for what a router may change.
  function automatic logic [31:0] icrc_state(bytes_t frame, int length);
    logic [31:0] state = '1;
    for (int i = 6; i < length; i++) begin
      state = crc_with(state, i < 14 || i inside {15, 22, 24, 25, 40, 41, 46} ? 8'hff : frame[i]);
    end
    return state;
  endfunction

  function automatic bytes_t with_icrc(bytes_t frame);
    logic [31:0] icrc = ~icrc_state(frame, frame.size() - 4);
    for (int i = 0; i < 4; i++) frame[frame.size()-4+i] = icrc[8*i+:8];
    return frame;
  endfunction

  function automatic bytes_t with_ip_checksum(bytes_t frame);
    int sum = 0;
    for (int i = 14; i < 34; i += 2) if (i != 24) sum += int'({frame[i], frame[i+1]});
    while (sum > 'hffff) sum = sum % 'h10000 + sum / 'h10000;
    frame[24] = ~sum[15:8];
    frame[25] = ~sum[7:0];
    return frame;
  endfunction

  // `carried` is all between the BTH and the pad. The ICRC is left zero.
  function automatic bytes_t frame_of(envelope_t envelope, logic [7:0] opcode, psn_t psn,
                                      bytes_t carried);
    bytes_t frame;
    int pad = (4 - carried.size() % 4) % 4;
    logic [15:0] udp_length = 16'(8 + 12 + carried.size() + pad + 4);
    logic [53:0][7:0] headers = {
      {envelope.to_mac, envelope.from_mac, 16'h0800},
      {14'h1140, envelope.ecn, udp_length + 16'd20, 32'h0000_4000, 32'h4011_0000},
      {envelope.from_ip, envelope.to_ip},
      {envelope.from_port, 16'd4791, udp_length, 16'h0000},
      {opcode, 8'(pad << 4), 16'hffff, opcode == 8'h81 ? 8'h40 : 8'h00, envelope.qp},
      {!is_response(opcode) && !(opcode inside {8'h2a, 8'h81}), 7'd0, psn}
    };
    frame.delete();
    for (int i = 53; i >= 0; i--) frame.push_back(headers[i]);
    for (int i = 0; i < carried.size(); i++) frame.push_back(carried[i]);
    for (int i = 0; i < pad + 4; i++) frame.push_back(8'h00);
    return with_ip_checksum(frame);
  endfunction

  function automatic frame_beat_t beat_of(bytes_t frame, int index);
    int left = frame.size() - 64 * index;
    line_t data = line_of(frame, 0, index);
    return '{last: left <= 64, bad: 1'b0, bytes: left < 64 ? 7'(left) : 7'd64, data: data};
  endfunction

  // The bits of a beat that mean something.
  function automatic frame_beat_t meaning_of(frame_beat_t beat);
    return '{last: 1'b1, bad: beat.last, bytes: '1, data: lanes_in(0, int'(beat.bytes), 0)};
  endfunction

  function automatic unsealed_t unsealed_of(bytes_t frame, int index, exit_e exit, logic bad);
    int icrc_at = frame.size() - 4;
    unsealed_t unsealed;
    unsealed.exit = exit;
    unsealed.has_icrc = icrc_at / 64 == index;
    unsealed.icrc_word = 4'(icrc_at % 64 / 4);
    unsealed.beat = beat_of(frame, index);
    unsealed.beat.data &= lanes_in(0, frame.size(), index);
    unsealed.beat.bad = bad;
    return unsealed;
  endfunction

  // The CRC's state after the line of that beat, with zeros from the ICRC on.
  function automatic logic [31:0] crc_after(bytes_t frame, int index);
    while (frame.size() < 64 * (index + 1)) frame.push_back(8'h00);
    return icrc_state(frame, 64 * (index + 1));
  endfunction

  // What a good frame means to its receiver, and in `care` the bits that the frame decides.
  function automatic incoming_t incoming_of(bytes_t frame, output incoming_t care);
    incoming_t packet = '0;
    int carried = frame.size() - 58 - int'(frame[43]) / 16 % 4;
    int extension = extension_length(frame[42]);
    care = '1;
    {care.rest, care.extension} = '0;
    packet.opcode = frame[42];
    packet.qp = {frame[47], frame[48], frame[49]};
    packet.psn = {frame[51], frame[52], frame[53]};
    packet.source_ip = {frame[26], frame[27], frame[28], frame[29]};
    if (carries_payload(packet.opcode)) packet.payload_bytes = length_t'(carried - extension);
    packet.payload_lane = lane_t'(54 + extension);
    if (packet.payload_bytes == '0) care.payload_lane = '0;
    for (int i = 0; i < carried && i < (packet.opcode == ReadOnly ? 12 : extension); i++) begin
      if (i < 28) {packet.extension[8*i+:8], care.extension[8*i+:8]} = {frame[54+i], 8'hff};
      else {packet.rest[8*(i-28)+:8], care.rest[8*(i-28)+:8]} = {frame[54+i], 8'hff};
    end
    return packet;
  endfunction

  function automatic envelope_t envelope_for(settings_t settings, channel_config_t record);
    return '{
            to_mac: record.peer_mac[47:0],
            from_mac: settings.mac,
            from_ip: settings.ip,
            to_ip: record.peer_ip,
            from_port: 16'hc000 + 16'(record.local_qp % Channels),
            qp: record.peer_qp[23:0],
            ecn: settings.network[0] ? 2'b10 : 2'b00
        };
  endfunction
endpackage
